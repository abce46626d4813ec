"""The sections of a report, in reading order."""

from ibid.report import KEY_INSIGHTS
from ibid.v1.report_pb2 import Section
from ibid_services.orchestrator.pipeline.job import Job
from ibid_services.orchestrator.pipeline.presets import lengths_of

_HEADINGS = {
    "ar": ("ملخص", "أبرز النتائج", "الخلاصة"),
    "de": ("Zusammenfassung", "Wichtigste Erkenntnisse", "Fazit"),
    "en": ("Summary", "Key insights", "Conclusion"),
    "es": ("Resumen", "Ideas clave", "Conclusión"),
    "fr": ("Résumé", "Points clés", "Conclusion"),
    "hi": ("सारांश", "मुख्य बातें", "निष्कर्ष"),
    "it": ("Sintesi", "Punti chiave", "Conclusione"),
    "ja": ("要約", "主なポイント", "結論"),
    "ko": ("요약", "핵심 내용", "결론"),
    "nl": ("Samenvatting", "Belangrijkste inzichten", "Conclusie"),
    "pl": ("Streszczenie", "Najważniejsze ustalenia", "Wnioski"),
    "pt": ("Resumo", "Pontos principais", "Conclusão"),
    "ru": ("Краткое содержание", "Главное", "Заключение"),
    "tr": ("Özet", "Temel bulgular", "Sonuç"),
    "uk": ("Стислий виклад", "Головне", "Висновок"),
    "zh": ("摘要", "要点", "结论"),
}


def outline_of(job: Job) -> list[Section]:
    if job.is_quick:
        return [Section(id="answer", kind=Section.ANSWER)]
    dossier, lengths = job.dossier, lengths_of(job.dossier)
    summary, insights, conclusion = _HEADINGS.get(dossier.brief.language[:2], _HEADINGS["en"])
    sections = [Section(id=s.id, heading=s.heading) for s in dossier.plan.sections]
    if lengths.summary and not dossier.brief.no_model:
        sections.insert(0, Section(id=KEY_INSIGHTS, heading=insights, kind=Section.KEY_INSIGHTS))
    if lengths.summary:
        sections.insert(0, Section(id="summary", heading=summary, kind=Section.SUMMARY))
    if lengths.conclusion:
        sections.append(Section(id="conclusion", heading=conclusion, kind=Section.CONCLUSION))
    return sections
