host_sources += files(
  'commands.c',
  'ledger.c',
  'limits.c',
  'meter.c',
  'plans.c',
  'purchases.c',
  'quotes.c',
  'sampler.c',
)
host_sources += gnome.compile_resources('capacity-resources', 'resources.xml', c_name: 'capacity')
