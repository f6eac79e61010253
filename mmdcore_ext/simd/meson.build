instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512dq', '-mfma'],
  }
endif

primitive_objects = []
foreach name, flags : instruction_sets
  primitive_objects += static_library(
    'primitives_' + name, 'primitives.c',
    c_args: core_flags + flags + [
      '-ffp-contract=fast', '-DISA="@0@"'.format(name), '-DTABLE=primitives_' + name,
    ],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endforeach

kernel_sources += files('dispatch.c')
