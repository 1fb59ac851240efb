import('i18n').gettext('howdah', preset: 'glib')
