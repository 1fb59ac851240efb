project('dbus-client', 'c', default_options: ['c_std=gnu11', 'warning_level=2'])

executable('dbus-client', 'dbus-client.c', dependencies: dependency('gio-2.0'))
