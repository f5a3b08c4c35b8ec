package sops

// LiveStandIn takes the place of what only a running cluster knows. Like any stand-in, no finding rests on it.
const LiveStandIn = standInPrefix + "livelivelivelive"
