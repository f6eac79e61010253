project(
  'mmdcore', 'c', 'cython',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>=1.3',
  default_options: ['buildtype=release', 'c_std=gnu11'],
)

py = import('python').find_installation(pure: false)

add_project_arguments(
  '-3', '-Xboundscheck=False', '-Xwraparound=False', '-Xcdivision=True', '-Xinitializedcheck=False',
  '-I' + meson.project_source_root() / 'mmdcore_ext',
  language: 'cython',
)

subdir('mmdcore_ext')

if get_option('python')
  subdir('src')
endif
