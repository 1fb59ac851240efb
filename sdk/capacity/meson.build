sdk_sources += files('capacity.c', 'selection.c')
