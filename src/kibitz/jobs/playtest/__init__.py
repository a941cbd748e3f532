"""`kibitz playtest`: its phases, the evidence that they gather, and the findings from that."""
