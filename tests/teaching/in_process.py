import ast

from bandits.teaching.messages import Reply


class InProcessSession:
    """Runs the quiz's cells in this process, for tests of what happens to the results."""

    def __init__(self, context):
        self.namespace = {}

    def run(self, request):
        try:
            tree = ast.parse(request.source)
            last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
            exec(compile(tree, "cell", "exec"), self.namespace)
            return Reply(points=last and eval(ast.unparse(last), self.namespace))
        except Exception as error:
            error_type = type(error).__name__
            return Reply(error=f"{error_type}: {error}", error_type=error_type)

    def close(self):
        pass
