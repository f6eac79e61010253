cc = meson.get_compiler('c')
libm = cc.find_library('m', required: false)
core_includes = include_directories('.', 'include')
# Sections let the linker discard Cython's module code, the only part that needs Python.
core_flags = ['-O3', '-ffunction-sections', '-fdata-sections', '-fno-math-errno']

kernel_sources = files('about.c')
subdir('simd')
subdir('lasso')
subdir('guard')
subdir('information')

core = static_library(
  'mmdcore_kernels', kernel_sources,
  objects: primitive_objects,
  c_args: core_flags + [
    '-DMMD_BUILD_VERSION="@0@"'.format(meson.project_version()),
    '-ffp-contract=off',
    '-Werror=implicit-function-declaration',
    '-Werror=incompatible-pointer-types',
  ],
  include_directories: core_includes,
  dependencies: py.dependency().partial_dependency(compile_args: true, includes: true),
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core_dep = declare_dependency(link_with: core, include_directories: core_includes, dependencies: libm)

package = py.get_install_dir() / 'mmdcore'
in_wheel = get_option('python')
if in_wheel
  install_data('include/mmdcore.h', 'include/mmdcore.pxi', install_dir: package / 'include')
else
  install_headers('include/mmdcore.h')
endif

# These linker flags are ELF's, and sanitizers keep the module code alive.
has_c_library = host_machine.system() == 'linux' and get_option('b_sanitize') in ['none', '']
if has_c_library
  c_library = shared_library(
    'mmdcore',
    link_whole: core,
    dependencies: libm,
    link_args: [
      '-Wl,--gc-sections', '-Wl,--no-undefined',
      '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    ],
    link_depends: 'exports.map',
    install: true,
    install_dir: in_wheel ? package / 'lib' : get_option('libdir'),
  )
  # A wheel can be unpacked anywhere, so its paths start from the file itself.
  configure_file(
    input: 'mmdcore.pc.in',
    output: 'mmdcore.pc',
    configuration: {
      'prefix': in_wheel ? '${pcfiledir}/../..' : get_option('prefix'),
      'libdir': '${prefix}' / (in_wheel ? 'lib' : get_option('libdir')),
      'includedir': '${prefix}' / (in_wheel ? 'include' : get_option('includedir')),
      'version': meson.project_version(),
    },
    install_dir: (in_wheel ? package / 'lib' : get_option('libdir')) / 'pkgconfig',
  )
endif
