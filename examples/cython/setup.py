"""python setup.py build_ext --inplace"""

from Cython.Build import cythonize
from setuptools import Extension, setup

import mmdcore

extension = Extension("skill", ["skill.pyx"], include_dirs=[mmdcore.get_include()])
setup(ext_modules=cythonize([extension]))
