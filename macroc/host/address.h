/* address.h - HTCondor's address selection: a public address before a private one, and within a
 * rank that of the first interface. Inventories do not preserve that order, so a tie is unknown. */
#ifndef MACROC_HOST_ADDRESS_H
#define MACROC_HOST_ADDRESS_H

#include "base/yaml.h"

typedef enum { ADDRESS_UNUSABLE, ADDRESS_PRIVATE, ADDRESS_PUBLIC } AddressRank;

/* Returns the rank of `text` as an address of `family`, which is AF_INET or AF_INET6. Loopback and
 * link-local addresses are unusable, and so is any other text. */
AddressRank address_get_rank(int family, Str text);

/* Returns `text` as inet_ntop(3) writes it, or a NULL ptr if it is not an address of `family`. */
Str address_normalize(Arena *arena, int family, Str text);

/* Returns whether `text` is an IPv4 or IPv6 address. */
bool is_ip_address(Str text);

typedef struct {
    const YamlNode *best;
    AddressRank rank;
    bool is_tied;
} AddressChoice; /* for one address family; zero-initialize it */

/* Updates `choice` with `address` of `family`, AF_INET or AF_INET6. Ignores NULL, invalid, loopback
 * and link-local addresses. */
void address_add_candidate(AddressChoice *choice, int family, const YamlNode *address);

#endif
