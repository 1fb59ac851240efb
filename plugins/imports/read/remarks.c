#include "remarks.h"
#include "values/words.h"

#include <string.h>

#define MAX_BYTES 200

static const char *const openers[] = {
  "confidential", "copyright",  "created",   "disclaimer", "downloaded", "end",     "export",
  "exported",     "extracted",  "generated", "last",       "note",       "notes",   "page",
  "prepared",     "printed",    "report",    "retrieved",  "source",     "sources", "updated",
  "erstellt",     "exportiert", "hinweis",   "quelle",     "seite",      "stand",   "exporté",
  "généré",       "exportado",  "fuente",    "generado",   "nota",       "página",  NULL,
};

static const char *const counted[] = { "row",     "rows",   "record", "records", "lines", "items",
                                       "entries", "zeilen", "lignes", "filas",   NULL };

static const char *const labels[] = {
  "account",    "author",   "balance",  "bank",         "bic",         "branch",     "client",
  "comment",    "company",  "currency", "customer",     "date",        "department", "description",
  "device",     "file",     "filter",   "filters",      "from",        "holder",     "iban",
  "instrument", "manager",  "operator", "owner",        "period",      "project",    "range",
  "region",     "sample",   "serial",   "start",        "statement",   "time",       "timezone",
  "title",      "to",       "unit",     "units",        "user",        "version",    "year",
  "bis",        "datum",    "konto",    "kontoinhaber", "kontonummer", "kontostand", "von",
  "währung",    "zeitraum", "compte",   "période",      "solde",       "cuenta",     "fecha",
  "periodo",    "saldo",    NULL,
};

/* They make no label alone. */
static const char *const qualifiers[] = { "am",      "as",   "at",   "by",     "closing", "for",
                                          "id",      "name", "no",   "number", "of",      "on",
                                          "opening", "type", "zone", NULL };

static GStrv
split_words (const char *text)
{
  g_autofree char *start = g_utf8_make_valid (text, (gssize) strnlen (text, MAX_BYTES));

  return g_str_tokenize_and_fold (start, NULL, NULL);
}

guint
remarks_count_words (const char *text)
{
  guint count = *text != '\0';

  for (; *text != '\0'; text++)
    count += text[0] == ' ' && text[1] != ' ';
  return count;
}

gboolean
remarks_is_evident (const char *text)
{
  g_auto (GStrv) words = split_words (text);

  if (words[0] == NULL || *text == '*' || g_str_has_prefix (text, "# ")
      || g_str_has_prefix (text, "--") || g_str_has_prefix (text, "©"))
    return TRUE;
  if (g_ascii_isdigit (*words[0]))
    return words[1] != NULL && words_contain (counted, words[1]);
  return words_contain (openers, words[0]);
}

gboolean
remarks_is_label (const char *text)
{
  g_auto (GStrv) words = split_words (text);
  gboolean found = FALSE;

  for (GStrv word = words; *word != NULL; word++)
    if (words_contain (labels, *word) || words_contain (openers, *word))
      found = TRUE;
    else if (!words_contain (qualifiers, *word))
      return FALSE;
  return found;
}

gboolean
remarks_is_sentence (const char *text)
{
  guint shortest = g_str_has_suffix (text, ".") ? 3 : 4;

  return remarks_count_words (text) >= shortest && g_regex_match_simple (" \\p{Ll}", text, 0, 0);
}
