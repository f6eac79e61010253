install_subdir(
  'mmdcore',
  install_dir: py.get_install_dir(),
  exclude_files: ['capi.pyx'],
  exclude_directories: ['kernels/bindings'],
)
py.extension_module('capi', 'mmdcore/capi.pyx', dependencies: core_dep, install: true, subdir: 'mmdcore')
subdir('mmdcore/kernels/bindings')
