from .errors import (
    InputError as InputError,
    ReasonerError as ReasonerError,
    TunesiftError as TunesiftError,
    UsageError as UsageError,
)
from .tasks.add import add as add
from .tasks.align import align as align
from .tasks.classify import classify as classify, evaluate_classifier as evaluate_classifier
from .tasks.demo import demo as demo
from .tasks.export import export as export
from .tasks.families import families as families
from .tasks.find import find as find
from .tasks.history import history as history, undo as undo
from .tasks.info import (
    columns as columns,
    cross_table as cross_table,
    info as info,
    outline as outline,
)
from .tasks.label import label as label
from .tasks.link import accept_links as accept_links, link as link
from .tasks.links import decide_link as decide_link, links as links
from .tasks.merge import merge as merge
from .tasks.mine import mine as mine
from .tasks.motifs import motifs as motifs
from .tasks.notes import notes as notes
from .tasks.outliers import outliers as outliers
from .tasks.paper import paper as paper
from .tasks.portrait import portrait as portrait
from .tasks.practice import practice as practice
from .tasks.propose import propose_performances as propose_performances
from .tasks.query import named_queries as named_queries, query as query
from .tasks.reason import reason as reason
from .tasks.remove import remove as remove
from .tasks.report import report as report
from .tasks.rerun import rerun as rerun
from .tasks.scores import scores as scores
from .tasks.search import search as search
from .tasks.serve import serve as serve
from .tasks.similar import similar as similar
from .tasks.style_evaluation import style_evaluate as style_evaluate
from .tasks.style_prediction import style_predict as style_predict
from .tasks.style_training import style_train as style_train, style_update as style_update
from .tasks.suspects import suspects as suspects
from .tasks.table import table as table
from .tasks.traits import traits as traits
from .tasks.validate import validate as validate
from .workbench.server import open_workbench as open_workbench
