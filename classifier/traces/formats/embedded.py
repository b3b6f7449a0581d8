"""What frameworks add to a Python exception's message. The Python parser knows them only through these patterns."""

import re

from classifier.traces.formats.native import paddle, torch

# The start of a native stack, which ends the message
NATIVE_STACK = f"{paddle.STACK_START}|{torch.STACK_START}"
# What follows belongs to the native stack, even if it reads like a Python exception.
NATIVE_SUMMARY = paddle.SUMMARY_TITLE
# The end of an exception's name, where that is not "Error" or the like
TYPE_ENDING = paddle.TYPE_ENDING
# Reads like an exception's name before a version: "PaddlePaddle: 2.6"
PRODUCT_NAME = paddle.PRODUCT_NAME
# The title of the Python stack at which an operation was defined. All but the first are TensorFlow's.
DEFINITION_TITLES = tuple(
    map(
        re.compile,
        (paddle.DEFINITION_TITLE, r"defined at(?::| \(most recent call last\):)", "Original stack trace for"),
    )
)
