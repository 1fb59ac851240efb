/* Decisions about addresses beyond loopback. No socket is opened. */
#include "wire/address.h"

static char *no_hosts[] = { NULL };

static void
assert_url (HwConfig config, const char *expected)
{
  g_autofree char *url = NULL;

  config.allowed_hosts = config.allowed_hosts ?: no_hosts;
  url = hw_address_dup_mcp_url (&config);
  g_assert_cmpstr (url, ==, expected);
}

#define TEXT(literal) ((char[]){ literal })

static void
test_client_url (void)
{
  char *named[] = { TEXT ("db.example"), NULL }, *with_port[] = { TEXT ("db.example:1"), NULL };

  assert_url ((HwConfig){ .listen = TEXT ("localhost:80"), .allowed_hosts = named },
              "http://localhost:80/mcp");
  assert_url ((HwConfig){ .listen = TEXT ("0.0.0.0:81") }, "http://127.0.0.1:81/mcp");
  assert_url ((HwConfig){ .listen = TEXT ("[::]:81") }, "http://[::1]:81/mcp");
  assert_url ((HwConfig){ .listen = TEXT ("[::]:81"), .allowed_hosts = with_port },
              "http://db.example:1/mcp");
  assert_url ((HwConfig){ .listen = TEXT ("192.0.2.1:81"),
                          .allowed_hosts = named,
                          .tls_certificate = TEXT ("file") },
              "https://db.example:81/mcp");
  assert_url (
      (HwConfig){ .listen = TEXT ("[::]:81"), .public_url = TEXT ("HTTPS://A.example:443/") },
      "https://a.example/mcp");
  assert_url ((HwConfig){ .listen = TEXT ("[::]:81"), .public_url = TEXT ("https://[::1]/db/mcp") },
              "https://[::1]/db/mcp");
}

static gboolean
may_listen (const char *text, HwConfig config, gboolean authenticate)
{
  g_autofree char *host = NULL;
  g_autoptr (GSocketAddress) address = hw_address_parse (text, &host, NULL);

  return hw_address_check_exposure (&config, address, authenticate, NULL);
}

static void
test_exposure (void)
{
  g_assert_true (may_listen ("[::1]:1", (HwConfig){ 0 }, FALSE));
  g_assert_false (may_listen ("0.0.0.0:1", (HwConfig){ 0 }, TRUE));
  g_assert_true (may_listen ("0.0.0.0:1", (HwConfig){ .allow_plain_http = TRUE }, TRUE));
  g_assert_true (may_listen ("[::]:1", (HwConfig){ .tls_certificate = TEXT ("file") }, TRUE));
  g_assert_false (may_listen ("[::]:1", (HwConfig){ .tls_certificate = TEXT ("file") }, FALSE));
  g_assert_true (
      may_listen ("[::]:1", (HwConfig){ .public_url = TEXT ("https://a.example") }, TRUE));
  g_assert_false (
      may_listen ("[::]:1", (HwConfig){ .public_url = TEXT ("http://a.example") }, TRUE));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/address/client-url", test_client_url);
  g_test_add_func ("/address/exposure", test_exposure);
  return g_test_run ();
}
