/* Which version of PostgreSQL a repository is written for. */
#include "repo.h"

/* An image such as postgres:16, postgis/postgis:16-3.4 or timescale/timescaledb:2.17.2-pg16, as a
 * value of YAML or JSON on a line that is no comment. */
#define IMAGE                                                                                      \
  "^(?:(?!#|//).)*\\bimage\"?\\s*:\\s*[\"']?(?:[\\w.:-]+/"                                         \
  ")*(?|(?:postgres|postgis):(\\d+)|(?:timescaledb(?:-ha)?|pgvector):(?:[\\w.-]*-)?pg(\\d+))"

static const char *const files[] = {
  "compose.yaml",
  "compose.yml",
  "docker-compose.yaml",
  "docker-compose.yml",
  ".devcontainer/devcontainer.json",
};

static guint
read_image_version (const Repository *repository, const char *name)
{
  g_autofree char *text = repository_read (repository, name);
  g_auto (GStrv) parts = g_regex_split_simple (IMAGE, text ?: "", G_REGEX_MULTILINE, 0);

  return g_strv_length (parts) > 1 ? parse_major (parts[1]) : 0;
}

guint
find_wanted_version (const Job *job, const Repository *repository, const char **source)
{
  const HwJson *saved = hw_json_get (repository->settings, "postgresVersion");
  guint major;

  *source = "input postgresVersion";
  major = parse_major (job_get_text (job, "postgresVersion"));
  if (major != 0)
    return major;
  *source = PROJECT_FILE " postgresVersion";
  major = parse_major (hw_json_as_string (saved) ?: hw_json_as_digits (saved));
  for (gsize i = 0; major == 0 && i < G_N_ELEMENTS (files); i++) {
    *source = files[i];
    major = read_image_version (repository, files[i]);
  }
  if (major == 0)
    *source = NULL;
  return major;
}
