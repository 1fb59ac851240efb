subdir('plugins')
subdir('unit')
