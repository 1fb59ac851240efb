#include "calendar-words.h"

#include <string.h>

#define MAX_WORD_BYTES 12

/* English, German, French, Spanish, Italian, Dutch and Portuguese, each after a space. */
static const char *const months[] = {
  " january januar jänner janvier enero gennaio januari janeiro",
  " february februar février fevrier febrero febbraio februari fevereiro",
  " march märz maerz mrz mär mars marzo maart mrt março",
  " april avril abril aprile",
  " may mai mayo maggio mei maio",
  " june juni juin junio giugno junho",
  " july juli juillet julio luglio julho",
  " august août aout agosto augustus",
  " september septembre septiembre settembre setembro",
  " october oktober octobre octubre ottobre outubro",
  " november novembre noviembre novembro",
  " december dezember décembre decembre diciembre dicembre dezembro",
};

static const char weekdays[] = " monday tuesday wednesday thursday friday saturday sunday"
                               " montag dienstag mittwoch donnerstag freitag samstag sonntag"
                               " lundi mardi mercredi jeudi vendredi samedi dimanche"
                               " lunes martes miércoles jueves viernes sábado domingo"
                               " lunedì martedì mercoledì giovedì venerdì sabato domenica"
                               " maandag dinsdag woensdag donderdag vrijdag zaterdag zondag";

/* Copies the word at @text, in lower case and after a space. Returns its end, or NULL. */
static const char *
read_word (const char *text, char word[MAX_WORD_BYTES + 2])
{
  gsize length = 0;

  word[0] = ' ';
  for (; g_ascii_isalpha (*text) || *text == '\xC3'; text++) {
    if (length + 2 > MAX_WORD_BYTES || (*text == '\xC3' && text[1] == '\0'))
      return NULL;
    word[++length] = g_ascii_tolower (*text);
    /* The accented letters of Latin-1 differ from their capitals in the same bit as ASCII's. */
    if (*text == '\xC3')
      word[++length] = (char) (*++text | 0x20);
  }
  word[length + 1] = '\0';
  return length >= 3 ? text + (*text == '.') : NULL;
}

int
take_month (const char **text)
{
  char word[MAX_WORD_BYTES + 2];
  const char *end = read_word (*text, word);
  int month = 0;

  for (int i = 0; end != NULL && i < (int) G_N_ELEMENTS (months); i++)
    if (strstr (months[i], word) != NULL) {
      if (month != 0)
        return 0;
      month = i + 1;
    }
  if (month != 0)
    *text = end;
  return month;
}

gboolean
take_weekday (const char **text)
{
  char word[MAX_WORD_BYTES + 2];
  const char *end = read_word (*text, word);

  if (end == NULL || strstr (weekdays, word) == NULL)
    return FALSE;
  *text = end;
  return TRUE;
}
