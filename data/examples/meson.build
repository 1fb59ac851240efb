# Each example's own meson.build is for a copy outside this tree.
executable('example-application', 'application/application.c', dependencies: [host, sdk_json_glib])
executable('example-dbus-client', 'dbus-client/dbus-client.c', dependencies: gio)
