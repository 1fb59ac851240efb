sdk_sources += files('guard.c')
sdk_sources += gnome.compile_resources('publication-resources', 'resources.xml', c_name: 'hw_publication')
