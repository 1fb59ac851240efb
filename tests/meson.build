subdir('plugins')
subdir('unit')
subdir('bench')
