"""Stored packets"""

from __future__ import annotations

from paperlane import sending
from paperlane.api.queries import PageQuery
from paperlane.api.routing import Call, route
from paperlane.jobs import views
from paperlane.models.stored_packets import (
    PacketList,
    PacketRows,
    PacketSetup,
    PacketSummary,
    RoleList,
    RowsPreviewRequest,
    SendRequest,
    SentPacket,
    StoredPacket,
)
from paperlane.templates import packets


@route("PUT", "/v1/packets/{packet_id}", "submit")
def store_packet(call: Call, packet_id: str, body: PacketSetup) -> StoredPacket:
    """Store a packet, or replace it. Jobs that were sent from it stay as they are."""
    return StoredPacket(**dict(packets.store(call.services, call.tenant, packet_id, body, call.roles)))


@route("GET", "/v1/packets", "read", "submit")
def list_packets(call: Call, query: PageQuery) -> PacketList:
    """List stored packets."""
    page, last = views.first_page(packets.listed(call.services, call.tenant, query.next), query.limit)
    return PacketList(packets=[PacketSummary(**dict(each)) for each in page], next=last and last.id)


@route("GET", "/v1/packets/{packet_id}", "read", "submit")
def get_packet(call: Call, packet_id: str) -> StoredPacket:
    """Get a stored packet."""
    return StoredPacket(**dict(packets.get(call.services, call.tenant, packet_id)))


@route("DELETE", "/v1/packets/{packet_id}", "submit", status=204)
def delete_packet(call: Call, packet_id: str) -> None:
    """Delete a stored packet, with the templates that were added for packets and that no other one names."""
    packets.delete(call.services, call.tenant, packet_id)


@route("POST", "/v1/packets/{packet_id}/send", "submit", status=202)
def send_packet(call: Call, packet_id: str, body: SendRequest) -> SentPacket:
    """Make a job from a stored packet and one row of values. Nothing is uploaded.

    The same values give the same job for as long as its content is kept, unless `again` is new.
    """
    job, is_new = sending.send(call.services, call.caller.tenant, call.actor, packet_id, body)
    return SentPacket(job=views.status(call.services, job), is_new=is_new)


@route("POST", "/v1/previews/rows", "submit")
def preview_rows(call: Call, body: RowsPreviewRequest) -> PacketRows:
    """Read a spreadsheet, or take one row, and check each value against a packet's forms. Nothing is stored."""
    from paperlane.templates import packet_rows

    return packet_rows.preview_rows(call.services, call.tenant, body, call.roles)


@route("GET", "/v1/roles", "read", "submit")
def list_roles(call: Call) -> RoleList:
    """List the roles that the tenant's policy allows for a packet's sources."""
    return RoleList(roles=call.roles)
