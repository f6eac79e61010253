foreach name : ['_runtime', '_primitives', '_lasso', '_guard', '_information', '_dependence']
  py.extension_module(
    name, name + '.pyx',
    dependencies: core_dep,
    install: true,
    subdir: 'mmdcore/kernels',
  )
endforeach
