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

/* These open a task or a name as well: "Report the leak", "Page Smith". */
static const char *const weak_openers[] = { "end",    "export", "last",  "note", "page",
                                            "report", "source", "stand", NULL };

/* What a remark on a table speaks of. */
static const char *const subjects[] = { "amounts", "data",        "estimates", "figures", "file",
                                        "numbers", "percentages", "prices",    "results", "table",
                                        "totals",  "values",      NULL };

/* They head columns often, and are seldom values. */
static const char *const column_words[] = {
  "address",     "age",      "amount",   "amt",      "author",  "brand",   "category",
  "city",        "code",     "color",    "colour",   "comment", "company", "cost",
  "count",       "country",  "currency", "customer", "date",    "day",     "department",
  "description", "email",    "employee", "gender",   "id",      "item",    "key",
  "label",       "language", "location", "month",    "name",    "note",    "notes",
  "owner",       "person",   "phone",    "price",    "product", "qty",     "quantity",
  "region",      "revenue",  "role",     "score",    "size",    "sku",     "state",
  "status",      "street",   "supplier", "surname",  "task",    "team",    "title",
  "total",       "town",     "type",     "url",      "value",   "year",    "zip",
  "betrag",      "datum",    "land",     "nachname", "ort",     "stadt",   "vorname",
  "nom",         "pays",     "prénom",   "ville",    "ciudad",  "fecha",   "nombre",
  "país",        NULL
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

static gboolean
has_any (GStrv words, const char *const *wanted)
{
  for (; *words != NULL; words++)
    if (words_contain (wanted, *words))
      return TRUE;
  return FALSE;
}

gboolean
remarks_may_be_value (const char *text)
{
  g_auto (GStrv) words = split_words (text);

  if (words[0] == NULL || !g_unichar_isalpha (g_utf8_get_char_validated (text, -1)))
    return FALSE;
  if (!words_contain (weak_openers, words[0]) || strpbrk (text, ":" G_CSET_DIGITS) != NULL)
    return FALSE;
  return !has_any (words + 1, openers) && !has_any (words + 1, subjects);
}

gboolean
remarks_is_about_data (const char *text)
{
  g_auto (GStrv) words = split_words (text);

  if (words[0] == NULL)
    return FALSE;
  return words_contain (subjects, words[0])
         || (g_str_has_suffix (text, ".") && has_any (words, subjects));
}

gboolean
remarks_is_column_name (const char *text)
{
  g_auto (GStrv) words = split_words (text);
  guint count = g_strv_length (words);

  /* An address such as ann@example.name is a value. */
  if (count == 0 || count > 2 || strpbrk (text, "@.:/") != NULL)
    return FALSE;
  if (count == 1)
    return words_contain (column_words, words[0]);
  return words_contain (column_words, words[1])
         && (words_contain (column_words, words[0]) || words_contain (qualifiers, words[1]));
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
