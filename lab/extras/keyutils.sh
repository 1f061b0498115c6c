#!/usr/bin/env bash
# Inside the image: keyctl, to give a simulated module a passphrase.
apt-get install -y -qq keyutils
