/* A test plugin whose tools need another plugin's interface. */
#include "../doubler.h"
#include "consumer-resources.h"

#include <howdah/howdah.h>

static gboolean
consumer_double (HwCall *call, G_GNUC_UNUSED GError **error)
{
  const Doubler *doubler = hw_host_get_interface (hw_call_get_host (call), "doubler", 2);

  hw_json_set_integer (hw_call_get_result (call), "value",
                       doubler->twice (hw_call_get_integer (call, "number")));
  return TRUE;
}

static const HwHandler handlers[] = { { "consumer_double", consumer_double }, { NULL, NULL } };

HW_DEFINE_PLUGIN (.name = "consumer", .get_resource = consumer_get_resource, .handlers = handlers)
