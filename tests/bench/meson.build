executable('encoder', 'encoder.c', dependencies: plain_encoder)
