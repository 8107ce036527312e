"""What `from spkplug_lab import ...` offers."""
# isort: skip_file

from .checking import check as check
from .comparison import compare as compare
from .evaluation import Evaluation as Evaluation, evaluate as evaluate
from .metrics import Errors as Errors, identification_errors as identification_errors
from .naming import compare_resolvers as compare_resolvers, train_resolver as train_resolver
from .report import write_report as write_report
from .table import Comparison as Comparison, Row as Row
from .training import train as train
