"""Every file that users keep: tables, deals, packs and replays."""
