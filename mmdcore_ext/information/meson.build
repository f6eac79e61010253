kernel_sources += files(
  'columns.pyx', 'bandwidths.pyx', 'mutual_information.pyx',
  'factors.pyx', 'moments.pyx', 'selection.pyx',
)
