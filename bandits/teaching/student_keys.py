"""Match each submitter to a student's key in the gradebook."""

import re
from collections import Counter, defaultdict

from bandits.teaching import canvas_filenames
from bandits.teaching.students import SubmitterIdentity, get_name_variants, make_student_key

type KnownSubmitters = list[tuple[SubmitterIdentity, str]]
type Account = tuple[str, ...]


def resolve_keys(
    senders: list[SubmitterIdentity], known: KnownSubmitters
) -> dict[SubmitterIdentity, str]:
    """Return the key of each sender: by platform id, by label, or by a name that is unique.

    `known` pairs earlier submitters with their keys. If an account has several, the last counts.
    """
    index = _KeyIndex(senders, known)
    ids_first = sorted(dict.fromkeys(senders), key=lambda sender: not sender.id)
    return {sender: index.resolve_key(sender) for sender in ids_first}


class _KeyIndex:
    """The keys assigned so far, by each attribute that identifies a submitter."""

    def __init__(self, senders: list[SubmitterIdentity], known: KnownSubmitters) -> None:
        self.by_label = {sender.label.casefold(): key for sender, key in known}
        self.by_name = {
            variant: key
            for sender, key in known
            if not sender.id
            for variant in get_name_variants(sender.name)
        }
        self.by_canvas_tag: dict[str, str] = {}
        self.by_account: dict[Account, str] = {}
        self.keys_with_id: set[str] = set()
        # An export has one user id for each group, so two labels in a batch are two submitters.
        by_label = {sender.label: sender for sender in senders}
        self.name_counts = Counter(sender.name for sender in by_label.values())
        self.labels_by_tag: dict[str, set[str]] = defaultdict(set)
        for sender in senders:
            for tag in _list_canvas_tags(sender):
                self.labels_by_tag[tag].add(sender.label)
        self._add_unparsed_canvas_names(known)
        for sender, key in known:
            if sender.id:
                self._add_accounts(sender, key)
            if sender.platform == "canvas" and sender.tag:
                self.by_canvas_tag[sender.tag] = key
        self.namesakes: dict[str, dict[str, SubmitterIdentity]] = defaultdict(dict)
        for sender in (*senders, *(sender for sender, _ in known)):
            if sender.id:
                for variant in get_name_variants(sender.name):
                    self.namesakes[variant][sender.id] = sender

    def resolve_key(self, sender: SubmitterIdentity) -> str:
        """Return the existing key of `sender`, or assign a new one."""
        label = sender.label.casefold()
        if sender.id:
            key = self._find_by_account(sender) or self._find_by_name(sender)
            is_label_taken = self.by_label.get(label) in self.keys_with_id
            if key is None and sender.platform == "blackboard" and is_label_taken:
                key = make_student_key(sender.id)
            key = key or self.by_label.get(label) or make_student_key(sender.label)
            self._add_accounts(sender, key)
        else:
            key = self.by_label.get(label)
            if key is None and (namesake := self._find_only_namesake(sender)):
                key = self._find_by_account(namesake)
            key = key or make_student_key(sender.label)
        self.by_label[label] = key
        return key

    def _add_accounts(self, sender: SubmitterIdentity, key: str) -> None:
        self.by_account |= dict.fromkeys(_list_accounts(sender), key)
        self.keys_with_id.add(key)

    def _add_unparsed_canvas_names(self, known: KnownSubmitters) -> None:
        """Index the rows that are named after an entire Canvas filename.

        Course directories contain them for names with combining marks, and for numbered groups
        with two notebooks. Typed names such as hw_1_2026_ann are told apart by repeating a tag,
        or a name and an id in more than two rows.
        """
        filenames = {
            key: filename
            for sender, key in known
            if not sender.platform and (filename := canvas_filenames.parse_prefix(sender.label))
        }
        label_counts = Counter(filename.shortest.label for filename in filenames.values())
        tag_counts = Counter(
            identity.tag for filename in filenames.values() for identity in filename.identities
        )
        for key, filename in filenames.items():
            has_combining_mark = re.search(r"\W", filename.shortest.name)
            is_from_canvas = has_combining_mark or label_counts[filename.shortest.label] <= 2
            for identity in filename.identities:
                if tag_counts[identity.tag] == 1:
                    self.by_canvas_tag[identity.tag] = key
                    if is_from_canvas:
                        self.by_account[_get_account(identity)] = key

    def _find_by_account(self, sender: SubmitterIdentity) -> str | None:
        # A file stays in its row, however it was parsed then.
        tags = [tag for tag in _list_canvas_tags(sender) if len(self.labels_by_tag[tag]) <= 1]
        has_unique_name = self.name_counts[sender.name] <= 1
        accounts = _list_accounts(sender) if has_unique_name else [_get_account(sender)]
        keys = [*map(self.by_canvas_tag.get, tags), *map(self.by_account.get, accounts)]
        return next(filter(None, keys), None)

    def _find_by_name(self, sender: SubmitterIdentity) -> str | None:
        """Return the key of an earlier submission that had this name and no id."""
        if self._find_only_namesake(sender) is None:
            return None
        keys = (self.by_name.get(variant) for variant in sorted(get_name_variants(sender.name)))
        return next((key for key in keys if key and key not in self.keys_with_id), None)

    def _find_only_namesake(self, sender: SubmitterIdentity) -> SubmitterIdentity | None:
        """Return the submitter who has an id and this name, if there is exactly one."""
        by_id: dict[str, SubmitterIdentity] = {}
        for variant in get_name_variants(sender.name):
            by_id |= self.namesakes[variant]
        return by_id.popitem()[1] if len(by_id) == 1 else None


def _list_canvas_tags(sender: SubmitterIdentity) -> list[str]:
    """Return the tag of `sender`, then that of each parse with a shorter name."""
    if sender.platform != "canvas":
        return []
    filename = canvas_filenames.parse_prefix(sender.tag)
    parses = filename.parses if filename else []
    return [identity.tag for identity in (sender, *reversed(parses))]


def _get_account(sender: SubmitterIdentity) -> Account:
    """A typed filename can match Canvas's format, so there the name must agree as well."""
    if sender.platform in ("moodle", "blackboard", "brightspace"):
        return (sender.id,)
    return (sender.id, min(get_name_variants(sender.name), default=""))


def _list_accounts(sender: SubmitterIdentity) -> list[Account]:
    """Return the account of `sender` and, for Canvas's group "team_1", of user 1 named "team"."""
    accounts = [_get_account(sender)]
    name, _, number = sender.name.rpartition("_")
    if sender.platform == "canvas" and number.isdecimal():
        accounts.append(_get_account(SubmitterIdentity(name, number)))
    return accounts
