#include "host/address.h"

#include <arpa/inet.h>

static bool parse_address(int family, Str text, uint8_t bytes[static 16])
{
    char terminated[INET6_ADDRSTRLEN] = "";
    if (!text.len || text.len >= sizeof terminated)
        return false;
    memcpy(terminated, text.ptr, text.len);
    return inet_pton(family, terminated, bytes) == 1;
}

bool is_ip_address(Str text)
{
    uint8_t bytes[16];
    return parse_address(AF_INET, text, bytes) || parse_address(AF_INET6, text, bytes);
}

Str address_normalize(Arena *arena, int family, Str text)
{
    uint8_t bytes[16];
    if (!parse_address(family, text, bytes))
        return (Str){};
    return str_from_c(
        inet_ntop(family, bytes, arena_alloc_bytes(arena, INET6_ADDRSTRLEN), INET6_ADDRSTRLEN));
}

AddressRank address_get_rank(int family, Str text)
{
    uint8_t bytes[16];
    if (!parse_address(family, text, bytes) || !bytes[0])
        return ADDRESS_UNUSABLE;
    unsigned high_bits = (unsigned)bytes[0] << 8 | bytes[1];
    if (family == AF_INET6)
        return high_bits >> 6 == 0xfe80 >> 6   ? ADDRESS_UNUSABLE
               : high_bits >> 9 == 0xfc00 >> 9 ? ADDRESS_PRIVATE
                                               : ADDRESS_PUBLIC;
    if (bytes[0] == 127 || high_bits == (169 << 8 | 254))
        return ADDRESS_UNUSABLE;
    bool is_private =
        bytes[0] == 10 || high_bits >> 4 == (172 << 4 | 1) || high_bits == (192 << 8 | 168);
    return is_private ? ADDRESS_PRIVATE : ADDRESS_PUBLIC;
}

void address_add_candidate(AddressChoice *choice, int family, const YamlNode *address)
{
    AddressRank rank = address ? address_get_rank(family, address->text) : ADDRESS_UNUSABLE;
    if (rank > choice->rank)
        *choice = (AddressChoice){address, rank, false};
    else if (rank != ADDRESS_UNUSABLE && rank == choice->rank)
        choice->is_tied |= !str_equal(address->text, choice->best->text);
}
