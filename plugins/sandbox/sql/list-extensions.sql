SELECT json_build_object(
  'availableExtensions', (
    SELECT coalesce(json_agg(json_build_object('name', name, 'defaultVersion', default_version,
      'installedVersion', CASE WHEN $1 THEN installed_version END, 'comment', comment)
      ORDER BY name), '[]')
    FROM pg_catalog.pg_available_extensions),
  'installedExtensions', (
    SELECT coalesce(json_agg(json_build_object('name', extname, 'version', extversion)
      ORDER BY extname), '[]')
    FROM pg_catalog.pg_extension WHERE $1))
