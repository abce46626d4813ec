"""The sections of a report, in reading order."""

from ibid.report import KEY_INSIGHTS
from ibid.v1.report_pb2 import Section
from ibid_services.orchestrator.pipeline.job import Job
from ibid_services.orchestrator.pipeline.presets import lengths_of

_HEADINGS = {
    "ar": ("ملخص", "أبرز النتائج", "الخلاصة", "التفاصيل"),
    "de": ("Zusammenfassung", "Wichtigste Erkenntnisse", "Fazit", "Im Einzelnen"),
    "en": ("Summary", "Key insights", "Conclusion", "In detail"),
    "es": ("Resumen", "Ideas clave", "Conclusión", "En detalle"),
    "fr": ("Résumé", "Points clés", "Conclusion", "En détail"),
    "hi": ("सारांश", "मुख्य बातें", "निष्कर्ष", "विस्तार से"),
    "it": ("Sintesi", "Punti chiave", "Conclusione", "In dettaglio"),
    "ja": ("要約", "主なポイント", "結論", "詳細"),
    "ko": ("요약", "핵심 내용", "결론", "세부 내용"),
    "nl": ("Samenvatting", "Belangrijkste inzichten", "Conclusie", "In detail"),
    "pl": ("Streszczenie", "Najważniejsze ustalenia", "Wnioski", "Szczegóły"),
    "pt": ("Resumo", "Pontos principais", "Conclusão", "Em detalhe"),
    "ru": ("Краткое содержание", "Главное", "Заключение", "Подробнее"),
    "tr": ("Özet", "Temel bulgular", "Sonuç", "Ayrıntılar"),
    "uk": ("Стислий виклад", "Головне", "Висновок", "Докладніше"),
    "zh": ("摘要", "要点", "结论", "详情"),
}


def outline_of(job: Job) -> list[Section]:
    if job.is_quick:
        return [Section(id="answer", kind=Section.ANSWER)]
    dossier, lengths = job.dossier, lengths_of(job.dossier)
    headings = _HEADINGS.get(dossier.brief.language[:2], _HEADINGS["en"])
    summary, insights, conclusion, detail = headings
    sections = [
        Section(id=s.id, heading=detail if s.heading == dossier.plan.title else s.heading)
        for s in dossier.plan.sections
    ]
    if lengths.summary and not dossier.brief.no_model:
        sections.insert(0, Section(id=KEY_INSIGHTS, heading=insights, kind=Section.KEY_INSIGHTS))
    if lengths.summary:
        sections.insert(0, Section(id="summary", heading=summary, kind=Section.SUMMARY))
    if lengths.conclusion:
        sections.append(Section(id="conclusion", heading=conclusion, kind=Section.CONCLUSION))
    return sections
