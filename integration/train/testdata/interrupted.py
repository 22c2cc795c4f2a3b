"""Runs the trainer, and interrupts match2 at a fixed point: when the encoder has been tuned."""

import os
import signal
import time

from match2_train import cli
from match2_train.split.own import train

learn = train.learn


def learn_and_interrupt(*arguments):
    learn(*arguments)
    os.kill(os.getppid(), signal.SIGINT)
    while True:  # until match2 passes the interrupt on
        time.sleep(1)


train.learn = learn_and_interrupt
cli.main()
