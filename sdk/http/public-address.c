/* The ranges are those that IANA's special-purpose registries mark as not globally reachable. */
#include "public-address.h"

static const char *const special_ranges[] = {
  "0.0.0.0/8",     "10.0.0.0/8",      "100.64.0.0/10",  "127.0.0.0/8",    "169.254.0.0/16",
  "172.16.0.0/12", "192.0.0.0/24",    "192.0.2.0/24",   "192.88.99.0/24", "192.168.0.0/16",
  "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3",    "2001::/23",
  "2001:db8::/32", "2002::/16",       "3fff::/20",
};

static gboolean
is_within (GInetAddress *address, const char *range)
{
  g_autoptr (GInetAddressMask) mask = g_inet_address_mask_new_from_string (range, NULL);

  return g_inet_address_mask_matches (mask, address);
}

gboolean
hw_is_public_address (GInetAddress *address)
{
  /* Both stand for the IPv4 address in their last four bytes. */
  gboolean wrapped = is_within (address, "::ffff:0:0/96") || is_within (address, "64:ff9b::/96");
  g_autoptr (GInetAddress) real = wrapped ? g_inet_address_new_from_bytes (
                                      g_inet_address_to_bytes (address) + 12, G_SOCKET_FAMILY_IPV4)
                                          : g_object_ref (address);

  for (gsize i = 0; i < G_N_ELEMENTS (special_ranges); i++)
    if (is_within (real, special_ranges[i]))
      return FALSE;
  return g_inet_address_get_family (real) == G_SOCKET_FAMILY_IPV4 || is_within (real, "2000::/3");
}
