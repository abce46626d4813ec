{{/* Most of these take a list: the chart's root context, and the name of a part. */}}

{{- define "ibid.name" -}}
{{- $root := first . -}}
{{ $root.Release.Name | trunc 44 | trimSuffix "-" }}-{{ last . | replace "_" "-" }}
{{- end }}

{{- define "ibid.selector" -}}
app.kubernetes.io/name: ibid
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . | replace "_" "-" }}
{{- end }}

{{- define "ibid.metadata" -}}
{{- $root := first . -}}
name: {{ include "ibid.name" . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "ibid.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end }}

{{- define "ibid.port" -}}
{{ eq . "gateway" | ternary 8000 50051 }}
{{- end }}

{{/* Takes the root context, and the part's values. */}}
{{- define "ibid.pod" -}}
{{- $root := first . -}}
automountServiceAccountToken: false
# Kubernetes would add variables such as IBID_GATEWAY_PORT, which Ibid refuses as unknown settings.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  seccompProfile: { type: RuntimeDefault }
{{- with $root.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{ pick (last .) "nodeSelector" "tolerations" "affinity" | toYaml }}
{{- end }}

{{/* Takes the root context. */}}
{{- define "ibid.container" -}}
{{- $repository := required "Set image.repository to where you pushed the image that deploy/Dockerfile builds." .Values.image.repository -}}
name: ibid
image: {{ printf "%s:%s" $repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* Takes the root context, and the keys to read from the core Secret. */}}
{{- define "ibid.env" -}}
{{- $root := first . -}}
- name: IBID_HOME
  value: /tmp/ibid
{{- range last . }}
- name: {{ . }}
  valueFrom:
    secretKeyRef: { name: {{ quote $root.Values.secrets.core }}, key: {{ . }} }
{{- end }}
{{- end }}

{{/* A value as Ibid reads it from a variable. Helm would print a large number as 1e+06. */}}
{{- define "ibid.text" -}}
{{- if kindIs "slice" . }}{{ join "," . }}
{{- else if kindIs "string" . }}{{ . }}
{{- else }}{{ toJson . }}
{{- end }}
{{- end }}
