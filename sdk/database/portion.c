/* Lets libpq read a portion of what has come, and no more.
 *
 * Inside a long message, PQconsumeInput() reads until the socket is empty, and a server that keeps
 * ahead thus delivers a gigabyte in one call. libpq has no limit to set. So for that call its
 * descriptor stands for a socket of ours, which holds the portion. The bytes pass unchanged, so TLS
 * does not notice. */
#include "internal.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#define PORTION_BYTES (64 * 1024)

/* Only what @to has accepted leaves @from. Returns how much that is. */
static gssize
move_portion (int from, int to)
{
  char portion[PORTION_BYTES];
  gssize length = recv (from, portion, sizeof portion, MSG_PEEK);

  if (length > 0)
    length = send (to, portion, (gsize) length, MSG_NOSIGNAL);
  return length > 0 ? recv (from, portion, (gsize) length, 0) : 0;
}

static gboolean
consume_from (PGconn *link, int stand_in, int server)
{
  struct pollfd rest = { .fd = stand_in, .events = POLLIN };
  int socket = PQsocket (link);
  gboolean usable = dup3 (stand_in, socket, O_CLOEXEC) == socket;

  /* libpq's buffer may have room for only a part of the portion at a time. */
  do
    usable = usable && PQconsumeInput (link);
  while (usable && poll (&rest, 1, 0) != 0);
  /* After an error libpq may have closed the descriptor, whose number is then another's. */
  return PQsocket (link) == socket && dup3 (server, socket, O_CLOEXEC) == socket && usable;
}

gboolean
hw_link_consume_portion (PGconn *link, gsize *count)
{
  int pair[2] = { -1, -1 };
  int server = fcntl (PQsocket (link), F_DUPFD_CLOEXEC, 0);
  gssize length = 0;
  gboolean usable;

  if (server >= 0 && socketpair (AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) == 0)
    length = move_portion (server, pair[1]);
  /* Without a portion, the link has ended, which libpq must see, or descriptors have run out. */
  usable = length > 0 ? consume_from (link, pair[0], server) : PQconsumeInput (link);
  *count += (gsize) MAX (length, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (pair); i++)
    if (pair[i] >= 0)
      close (pair[i]);
  if (server >= 0)
    close (server);
  return usable;
}
