{{- if .Values.networkPolicy.enabled }}
{{- $topology := .Files.Get "topology.yaml" | fromYaml }}
{{- $clients := .Values.networkPolicy.clients }}
{{- $egress := .Values.networkPolicy.egress }}
{{- if and (or .Values.ingress.http.host .Values.ingress.grpc.host) (not $clients) }}
{{- fail "The network policies would shut the ingress controller out. Name it in networkPolicy.clients." }}
{{- end }}
{{- range $name, $part := $topology }}
{{- $it := list $ $name }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "ibid.metadata" $it | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "ibid.selector" $it | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- range $caller, $other := $topology }}
    {{- if has $name $other.calls }}
    - ports: [{ port: {{ include "ibid.port" $name }} }]
      from:
        - podSelector:
            matchLabels:
              {{- include "ibid.selector" (list $ $caller) | nindent 14 }}
    {{- end }}
    {{- end }}
    {{- /* A rule with an empty `from` would let everyone in. */}}
    {{- if and $clients (or $part.public (eq $name "gateway")) }}
    - ports: [{ port: {{ include "ibid.port" $name }} }]
      from:
        {{- toYaml $clients | nindent 8 }}
    {{- end }}
  egress:
    {{- range $part.calls }}
    - ports: [{ port: {{ include "ibid.port" . }} }]
      to:
        - podSelector:
            matchLabels:
              {{- include "ibid.selector" (list $ .) | nindent 14 }}
    {{- end }}
    {{- $rules := concat $egress.dns $egress.redis $egress.telemetry }}
    {{- if has "IBID_DATABASE_URL" ($part.secrets | default list) }}
    {{- $rules = concat $rules $egress.database }}
    {{- end }}
    {{- if $part.outside }}
    {{- $rules = concat $rules $egress.outside }}
    {{- end }}
    {{- range $rules }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
