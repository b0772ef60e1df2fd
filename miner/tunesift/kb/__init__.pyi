from .collection.encodings import Encodings as Encodings
from .collection.labels import DimensionStore as DimensionStore
from .collection.taxonomy_files import (
    RDF_ENDINGS as RDF_ENDINGS,
    RdfTaxonomy as RdfTaxonomy,
    read_rdf_taxonomy as read_rdf_taxonomy,
)
from .document import is_iri as is_iri
from .file.formats import format_of as format_of
from .file.index import Index as Index, without_collector as without_collector
from .file.shapes import Violation as Violation
from .file.validation import problems_in as problems_in
from .history.edits import editing as editing
from .history.merges import (
    merge_copies as merge_copies,
    open_disputes as open_disputes,
    settle_disputes as settle_disputes,
)
from .history.steps import (
    forget_steps as forget_steps,
    listed_steps as listed_steps,
    take_back as take_back,
)
from .public.identity import keep_identity as keep_identity
from .public.publication import export_of as export_of
from .public.unread import count_unread as count_unread
from .public.view import (
    Choice as Choice,
    PublicView as PublicView,
    names_to_publish as names_to_publish,
)
from .reasoning.check import all_memberships as all_memberships
from .reasoning.hermit import SECONDS as SECONDS
from .results.motif_names import motif_named as motif_named, tune_class_name as tune_class_name
from .results.outcomes import Outcomes as Outcomes, stored_outcomes as stored_outcomes
from .snapshot import Snapshot as Snapshot
from .sparql.answers import answer as answer
from .sparql.endpoint import Answer as Answer, Endpoint as Endpoint, Question as Question
from .sparql.lookup import (
    SHIPPED_PROFILES as SHIPPED_PROFILES,
    Profile as Profile,
    parse_profile as parse_profile,
    search_endpoint as search_endpoint,
    search_file as search_file,
    shipped_profile as shipped_profile,
)
from .sparql.queries import (
    QueryResult as QueryResult,
    filling_command as filling_command,
    question_of as question_of,
    shipped_queries as shipped_queries,
)
from .sparql.remote import RemoteGraph as RemoteGraph
from .workspace import Workspace as Workspace
