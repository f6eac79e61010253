kernel_sources += files()
