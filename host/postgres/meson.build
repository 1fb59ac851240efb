host_sources += files('profile.c')
