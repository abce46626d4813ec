apiVersion: v2
name: ibid
description: Research reports in which every sentence was checked against the passage it cites.
type: application
version: 0.1.0
appVersion: "0.1.0"
# The first release in which a pod can sleep before it is stopped.
kubeVersion: ">=1.30.0-0"
