install_subdir(
  'mmdcore',
  install_dir: py.get_install_dir(),
  exclude_directories: ['kernels/bindings'],
)
subdir('mmdcore/kernels/bindings')
