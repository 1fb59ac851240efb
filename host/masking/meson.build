host_sources += files(
  'masking.c',
  'pattern.c',
  'review.c',
)
