#include "masking/masking.h"

HwMasking *
hw_masking_new (G_GNUC_UNUSED const HwConfig *config, G_GNUC_UNUSED GError **error)
{
  return g_malloc (1);
}
void
hw_masking_free (HwMasking *masking)
{
  g_free (masking);
}
void
hw_masking_apply (G_GNUC_UNUSED const HwMasking *masking, G_GNUC_UNUSED const HwProject *project,
                  G_GNUC_UNUSED HwPool *pool)
{
}
