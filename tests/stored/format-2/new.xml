<corpus source="new" labels="model-labelled">
  <document id="sample.d6">
    <sentence id="sample.d6.s0" text="Interleukin-6 (IL-6) signals through a receptor complex that contains gp130.">
      <entity id="sample.d6.s0.e0" charOffset="0-12" type="protein" text="Interleukin-6"/>
      <entity id="sample.d6.s0.e1" charOffset="15-18" type="protein" text="IL-6"/>
      <entity id="sample.d6.s0.e2" charOffset="70-74" type="protein" text="gp130"/>
      <interaction id="sample.d6.s0.i0" e1="sample.d6.s0.e0" e2="sample.d6.s0.e2"/>
      <interaction id="sample.d6.s0.i1" e1="sample.d6.s0.e1" e2="sample.d6.s0.e2"/>
    </sentence>
    <sentence id="sample.d6.s1" text="JAK1-mediated phosphorylation of STAT3 peaked after fifteen minutes.">
      <entity id="sample.d6.s1.e0" charOffset="0-3" type="protein" text="JAK1"/>
      <entity id="sample.d6.s1.e1" charOffset="33-37" type="protein" text="STAT3"/>
      <interaction id="sample.d6.s1.i0" e1="sample.d6.s1.e0" e2="sample.d6.s1.e1"/>
    </sentence>
    <sentence id="sample.d6.s2" text="Serum concentrations of IL-6, IL-10 and TNF were similar in the two groups.">
      <entity id="sample.d6.s2.e0" charOffset="24-27" type="protein" text="IL-6"/>
      <entity id="sample.d6.s2.e1" charOffset="30-34" type="protein" text="IL-10"/>
      <entity id="sample.d6.s2.e2" charOffset="40-42" type="protein" text="TNF"/>
    </sentence>
  </document>
  <document id="sample.d7">
    <sentence id="sample.d7.s0" text="In resting cells IkappaB alpha retains p65 in the cytoplasm.">
      <entity id="sample.d7.s0.e0" charOffset="17-29" type="protein" text="IkappaB alpha"/>
      <entity id="sample.d7.s0.e1" charOffset="39-41" type="protein" text="p65"/>
      <interaction id="sample.d7.s0.i0" e1="sample.d7.s0.e0" e2="sample.d7.s0.e1"/>
    </sentence>
    <sentence id="sample.d7.s1" text="NEMO co-purified with IKK alpha and IKK beta over three columns.">
      <entity id="sample.d7.s1.e0" charOffset="0-3" type="protein" text="NEMO"/>
      <entity id="sample.d7.s1.e1" charOffset="22-30" type="protein" text="IKK alpha"/>
      <entity id="sample.d7.s1.e2" charOffset="36-43" type="protein" text="IKK beta"/>
      <interaction id="sample.d7.s1.i0" e1="sample.d7.s1.e0" e2="sample.d7.s1.e1"/>
      <interaction id="sample.d7.s1.i1" e1="sample.d7.s1.e0" e2="sample.d7.s1.e2"/>
    </sentence>
    <sentence id="sample.d7.s2" text="Unlike TRAF2, TRAF6 carries a different surface at this position.">
      <entity id="sample.d7.s2.e0" charOffset="7-11" type="protein" text="TRAF2"/>
      <entity id="sample.d7.s2.e1" charOffset="14-18" type="protein" text="TRAF6"/>
    </sentence>
  </document>
  </corpus>
