-- A memory file, format 2. Format 1 had `entries` and `frames` alone.

-- What was given. Every other table is derived from these, and can be made again from them.
CREATE TABLE IF NOT EXISTS entries (step INTEGER PRIMARY KEY, entry TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS frames (step INTEGER PRIMARY KEY, png BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
-- The frames of least worth go first when the budget is spent.
CREATE TABLE IF NOT EXISTS album (step INTEGER PRIMARY KEY, bytes INTEGER NOT NULL, worth INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS album_by_worth ON album (worth, step);

-- `time` is the local clock, as ISO text with no zone.
CREATE TABLE steps (step INTEGER PRIMARY KEY, time TEXT, room TEXT NOT NULL);
CREATE INDEX steps_by_time ON steps (time) WHERE time IS NOT NULL;

CREATE TABLE names (
    name TEXT PRIMARY KEY, roles TEXT NOT NULL, given INTEGER NOT NULL, kind TEXT, colour TEXT, room TEXT, place TEXT,
    spelling TEXT NOT NULL, noun TEXT NOT NULL, kind_spelling TEXT NOT NULL
);
CREATE INDEX names_by_spelling ON names (spelling);
CREATE INDEX names_by_noun ON names (noun);
CREATE INDEX names_by_kind ON names (kind_spelling);
CREATE INDEX names_by_place ON names (place) WHERE place IS NOT NULL;
CREATE INDEX names_by_room ON names (room) WHERE room IS NOT NULL;
CREATE TABLE kinds (spelling TEXT PRIMARY KEY, kind TEXT NOT NULL, step INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX kinds_by_step ON kinds (step);
CREATE TABLE people (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE rooms (name TEXT PRIMARY KEY) WITHOUT ROWID;
-- Names that furniture of several rooms goes by.
CREATE TABLE shared (name TEXT PRIMARY KEY) WITHOUT ROWID;
-- Like names that were in one frame, and so are two things.
CREATE TABLE apart (one TEXT, other TEXT, PRIMARY KEY (one, other)) WITHOUT ROWID;

CREATE TABLE texts (id INTEGER PRIMARY KEY, shelf TEXT NOT NULL, text TEXT NOT NULL, step INTEGER NOT NULL);
CREATE UNIQUE INDEX texts_by_text ON texts (shelf, text);
CREATE INDEX texts_by_age ON texts (shelf, id);
CREATE TABLE terms (shelf TEXT, term TEXT, text INTEGER, PRIMARY KEY (shelf, term, text)) WITHOUT ROWID;

-- Spatial memory.
CREATE TABLE stays (
    id INTEGER PRIMARY KEY, thing TEXT NOT NULL, relation TEXT NOT NULL, support TEXT NOT NULL, source TEXT NOT NULL,
    speaker TEXT NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL, visits INTEGER NOT NULL,
    looked INTEGER, ended INTEGER, ending TEXT
);
CREATE INDEX stays_by_thing ON stays (thing, last);
CREATE INDEX stays_by_support ON stays (support, ended, last);
CREATE INDEX stays_by_end ON stays (ended) WHERE ended IS NOT NULL;
CREATE INDEX stays_by_start ON stays (first);
CREATE TABLE sightings (stay INTEGER, step INTEGER, PRIMARY KEY (stay, step)) WITHOUT ROWID;
CREATE TABLE looks (support TEXT, step INTEGER, PRIMARY KEY (support, step)) WITHOUT ROWID;
CREATE TABLE states (name TEXT, step INTEGER, state TEXT NOT NULL, source TEXT NOT NULL, PRIMARY KEY (name, step))
    WITHOUT ROWID;
CREATE INDEX states_by_step ON states (step);

-- Scene memory.
CREATE TABLE views (
    step INTEGER PRIMARY KEY, last INTEGER NOT NULL, place TEXT NOT NULL, faced TEXT NOT NULL, groups TEXT NOT NULL,
    caption TEXT NOT NULL
);
CREATE INDEX views_by_place ON views (place, faced, step);
CREATE TABLE shown (name TEXT, step INTEGER, new INTEGER NOT NULL, PRIMARY KEY (name, step)) WITHOUT ROWID;

-- Event memory.
CREATE TABLE attempts (
    target TEXT, verb TEXT, step INTEGER, outcome TEXT NOT NULL, feedback TEXT NOT NULL, place TEXT,
    PRIMARY KEY (target, verb, step)
) WITHOUT ROWID;
CREATE TABLE deeds (step INTEGER PRIMARY KEY, action TEXT NOT NULL, ok INTEGER NOT NULL, feedback TEXT NOT NULL);
CREATE TABLE remarks (step INTEGER PRIMARY KEY, speaker TEXT NOT NULL, speech TEXT NOT NULL, idle INTEGER NOT NULL);
CREATE INDEX remarks_by_speaker ON remarks (speaker, idle, step);
CREATE TABLE topics (name TEXT, step INTEGER, PRIMARY KEY (name, step)) WITHOUT ROWID;
CREATE TABLE owners (item TEXT, step INTEGER, owner TEXT NOT NULL, PRIMARY KEY (item, step)) WITHOUT ROWID;
CREATE INDEX owners_by_owner ON owners (owner, step);
CREATE TABLE corrections (
    step INTEGER PRIMARY KEY, item TEXT NOT NULL, destination TEXT NOT NULL, exception INTEGER NOT NULL,
    followed INTEGER NOT NULL
);
CREATE INDEX corrections_by_item ON corrections (item, step);
CREATE TABLE lapses (step INTEGER PRIMARY KEY, sort TEXT NOT NULL);
