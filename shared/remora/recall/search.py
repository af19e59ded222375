"""Search messages and notes by keyword and by meaning."""

from remora import addresses
from remora.journal import messages, notes, projects, sessions
from remora.recall.candidates import Filter as Filter
from remora.recall.candidates import Hit as Hit
from remora.runtime import Runtime
from remora.terms import terms

CANDIDATES = 200
MAX_TERMS = 64


def search(runtime: Runtime, query: str, within: Filter, limit: int, *, patient: bool = True) -> list[Hit]:
    """Best first. `query` has passed the privacy gate. A hook is not `patient`: it never waits for the model."""
    db, scores = runtime.db, {}
    scope = "(:all OR project = :project OR project IS NULL)"
    if wanted := list(dict.fromkeys(terms(query)))[:MAX_TERMS]:
        rows = db.execute(
            "SELECT number, -rank FROM document_terms JOIN documents ON number = document_terms.rowid"
            f" WHERE document_terms MATCH :match AND {scope} ORDER BY rank LIMIT {CANDIDATES + limit}",
            {
                "match": " OR ".join(f'"{t}"' for t in wanted),
                "project": within.project,
                "all": within.all_projects,
            },
        ).fetchall()
        scores = {number: 0.5 * score / rows[0][1] for number, score in rows}
    similarities: dict[int, float] = {}
    if runtime.residents is not None:
        from remora.recall import vectors

        similarities = vectors.nearest(runtime, query, CANDIDATES, patient=patient)
    for number, similarity in similarities.items():
        scores[number] = scores.get(number, 0.0) + similarity
    hits = []
    for number in sorted(scores, key=lambda number: -scores[number]):
        if hit := _load(runtime, number, within):
            hit.score, hit.similarity = scores[number], similarities.get(number, 0.0)
            hits.append(hit)
            if len(hits) == limit:
                break
    return hits


def _load(runtime: Runtime, number: int, within: Filter) -> Hit | None:
    db = runtime.db
    row = db.execute("SELECT * FROM documents WHERE number = ?", (number,)).fetchone()
    if row is None or not (within.all_projects or row["project"] in (None, within.project)):
        return None
    if note := notes.get(db, row["id"]):
        uri = addresses.of_note(note.path)
        hit = Hit(
            note.id,
            uri,
            "note",
            note.content,
            note.updated_at,
            note.project,
            note.type,
            revision=note.revision,
        )
    elif (message := messages.get(db, row["id"])) and (session := sessions.get(db, message.session)):
        uri = addresses.of_message(message.id)
        hit = Hit(message.id, uri, "message", message.content, message.created_at, session.project, message.role)
        hit.session, hit.harness, hit.author = session.id, session.harness, message.author
    else:
        return None
    if hit.project != within.project and not projects.may_leave(db, runtime.settings.privacy, hit.project):
        return None
    pairs = (within.session, hit.session), (within.harness, hit.harness), (within.kind, hit.kind)
    if any(wanted not in (None, actual) for wanted, actual in pairs):
        return None
    if not (within.since or 0) <= hit.created_at < (within.until or 1 << 62):
        return None
    tagged = set(within.tags) <= set(note.attributes.get("tags", ()) if note else ())
    return hit if tagged and within.scope in (None, note and note.scope) else None
