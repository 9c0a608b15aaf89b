"""Find the roster's rows for a submission. A match that is in doubt is no match."""

from collections import defaultdict
from dataclasses import dataclass, field

from bandits.teaching import canvas_filenames
from bandits.teaching.roster import Enrolment, Roster
from bandits.teaching.students import SubmitterIdentity, get_name_variants, has_same_name


@dataclass(frozen=True)
class RosterMatch:
    """One student, every member of a group, or nobody."""

    enrolments: list[Enrolment] = field(default_factory=list)
    # The submission's name, if only its id matched. On Canvas that is the name of a group.
    other_name: str = ""


class RosterIndex:
    def __init__(self, roster: Roster) -> None:
        self.platform = roster.platform
        self.by_id: dict[str, list[Enrolment]] = defaultdict(list)
        self.by_alias: dict[str, list[Enrolment]] = defaultdict(list)
        self.by_name: dict[str, list[Enrolment]] = defaultdict(list)
        self.by_group: dict[str, list[Enrolment]] = defaultdict(list)
        for enrolment in roster.enrolments:
            self.by_id[enrolment.id].append(enrolment)
            for alias in enrolment.aliases:
                self.by_alias[alias].append(enrolment)
            for variant in get_name_variants(enrolment.name):
                self.by_name[variant].append(enrolment)
            for variant in get_name_variants(enrolment.group):
                self.by_group[variant].append(enrolment)

    def find_match(self, identities: list[SubmitterIdentity]) -> RosterMatch:
        """Match a submission by the parses of its filename, the most probable first."""
        sender = self._select_identity(identities)
        if sender is None:
            return RosterMatch()
        members = self._find_group_members(sender.name)
        if self.platform and sender.id and sender.platform in (self.platform, ""):
            return self._match_by_id(sender, members)
        return RosterMatch(members or self._match_by_name(sender))

    def _select_identity(self, identities: list[SubmitterIdentity]) -> SubmitterIdentity | None:
        """Return the parse that the roster confirms, or None if it has the ids of several."""
        preferred, *others = identities
        if self.platform != "canvas":
            return next(filter(self._match_by_name, identities), preferred)
        if not preferred.id and (filename := canvas_filenames.parse_prefix(preferred.name)):
            # The row is named after an entire filename, which can be from Canvas nevertheless.
            return next(filter(self._has_confirmed_name, filename.identities), preferred)
        if confirmed := next(filter(self._has_confirmed_name, identities), None):
            return confirmed
        candidates = {preferred, *filter(canvas_filenames.has_probable_ids, others)}
        enrolled = [identity for identity in candidates if self.by_id[identity.id]]
        return None if len(enrolled) > 1 else next(iter(enrolled), preferred)

    def _has_confirmed_name(self, sender: SubmitterIdentity) -> bool:
        return any(has_same_name(sender.name, entry.name) for entry in self.by_id[sender.id])

    def _find_group_members(self, name: str) -> list[Enrolment]:
        members = _find_by_variants(self.by_group, name)
        if len({member.group for member in members}) > 1:  # "Team 1.2" and "Team 12"
            return [member for member in members if member.group == name]
        return members

    def _match_by_id(self, sender: SubmitterIdentity, members: list[Enrolment]) -> RosterMatch:
        """A group's filename has the id of the group on Moodle, and of one member on Canvas."""
        if members and self.platform == "moodle":
            return RosterMatch(members)
        if len(self.by_id[sender.id]) != 1:
            return RosterMatch()
        (enrolment,) = self.by_id[sender.id]
        if enrolment in members:
            return RosterMatch(members)
        if self._has_confirmed_name(sender):
            return RosterMatch([enrolment])
        if enrolment.group and self.platform == "moodle":
            # The id is a student's only if the name joins the group's and the student's.
            is_member = has_same_name(sender.name, f"{enrolment.group} {enrolment.name}")
            return RosterMatch([enrolment] if is_member else [])
        return RosterMatch([enrolment], sender.name if enrolment.name else "")

    def _match_by_name(self, sender: SubmitterIdentity) -> list[Enrolment]:
        namesakes = _find_by_variants(self.by_name, sender.name)
        # Moodle's id is local to one assignment, so it can equal a student number only by accident.
        has_global_id = sender.platform != "moodle"
        with_id = [entry for entry in namesakes if has_global_id and sender.id in entry.aliases]
        candidates = self.by_alias[sender.name.casefold()] or with_id or namesakes
        return candidates if len(candidates) == 1 else []


def _find_by_variants(index: dict[str, list[Enrolment]], name: str) -> list[Enrolment]:
    variants = sorted(get_name_variants(name))
    return list(dict.fromkeys(entry for variant in variants for entry in index[variant]))
