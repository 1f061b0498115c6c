#!/usr/bin/env bash
# Inside the image: PMDK's daxio, against which zeroing is timed.
apt-get install -y -qq pmdk-tools
