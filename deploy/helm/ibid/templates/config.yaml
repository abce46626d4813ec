apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "ibid.metadata" (list . "config") | nindent 2 }}
data:
  ibid.toml: {{ toJson .Values.config }}
