data_folder = get_option('datadir')
substitutions = {'program': get_option('prefix') / get_option('bindir') / 'howdah'}

foreach source, target : {
  'desktop/org.howdah.Howdah.desktop.in': data_folder / 'applications/org.howdah.Howdah.desktop',
  'desktop/org.howdah.Howdah.service.in': data_folder / 'dbus-1/services/org.howdah.Howdah.service',
  'systemd/system.service.in': 'lib/systemd/system/howdah.service',
  'systemd/user.service.in': 'lib/systemd/user/howdah.service',
}
  install_data(configure_file(input: source, output: '@BASENAME@', configuration: substitutions),
    install_dir: '.',
    rename: target,
  )
endforeach

foreach source, target : {
  '../CHANGELOG.md': 'doc/howdah/CHANGELOG.md',
  '../LICENSE': 'doc/howdah/copyright',
  '../plugins/console/web/icon.svg': 'icons/hicolor/scalable/apps/org.howdah.Howdah.svg',
  'completion.bash': 'bash-completion/completions/howdah',
  'desktop/org.howdah.Howdah.metainfo.xml': 'metainfo/org.howdah.Howdah.metainfo.xml',
  'desktop/org.howdah.Howdah.xml': 'dbus-1/interfaces/org.howdah.Howdah.xml',
}
  install_data(source, install_dir: data_folder, rename: target)
endforeach

install_data('systemd/sysusers.conf', install_dir: 'lib/sysusers.d', rename: 'howdah.conf')

foreach source, target : {
  'docs': 'doc/howdah',
  'examples/application': 'doc/howdah/examples/application',
  'examples/dbus-client': 'doc/howdah/examples/dbus-client',
  '../sdk/example': 'doc/howdah/examples/plugin',
}
  install_subdir(source, install_dir: data_folder / target, strip_directory: true)
endforeach

subdir('examples')

if meson.can_run_host_binaries()
  custom_target('howdah.1',
    output: 'howdah.1',
    command: [howdah, 'man', '--also', 'desktop'],
    env: {'HOWDAH_HOME': meson.current_build_dir() / 'no-home', 'LC_ALL': 'C'},
    depends: [bundled_plugins, plugin_defaults],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
