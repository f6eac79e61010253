fs = import('fs')

foreach name : ['_runtime', '_primitives', '_lasso', '_guard', '_information', '_dependence']
  if fs.exists(name + '.pyx')
    py.extension_module(
      name, name + '.pyx',
      dependencies: core_dep,
      install: true,
      subdir: 'mmdcore/kernels',
    )
  endif
endforeach
