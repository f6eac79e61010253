kernel_sources += files('guarded_test.pyx', 'subset_search.pyx')
